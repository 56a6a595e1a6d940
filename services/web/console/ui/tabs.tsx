import type { ComponentChildren, JSX } from "preact";

interface TabsProps<Name extends string> {
  names: readonly Name[];
  current: Name;
  onChoose: (name: Name) => void;
  children: ComponentChildren;
}

export function Tabs<Name extends string>({
  names,
  current,
  onChoose,
  children,
}: TabsProps<Name>): JSX.Element {
  const onKey = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    event.preventDefault();
    const index =
      (names.indexOf(current) + (event.key === "ArrowRight" ? 1 : names.length - 1)) % names.length;
    onChoose(names[index] ?? current);
    event.currentTarget.querySelectorAll("button")[index]?.focus();
  };
  return (
    <>
      <div class="tabs" role="tablist" onKeyDown={onKey}>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === current}
            tabIndex={name === current ? 0 : -1}
            onClick={() => onChoose(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div class="pane" role="tabpanel" aria-label={current}>
        {children}
      </div>
    </>
  );
}
