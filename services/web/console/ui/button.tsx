import type { ComponentChildren, JSX } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  icon?: IconName;
  /** Names a button that has only an icon. */
  label?: string;
  /** The key that does the same. */
  shortcut?: string;
  tone?: "primary" | "danger" | "quiet";
  /** Makes it a link. */
  href?: string;
  submit?: boolean;
  disabled?: boolean;
  /** It looks disabled, but keeps the focus. */
  busy?: boolean;
  pressed?: boolean;
  onClick?: () => void;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps): JSX.Element {
  const shared = {
    class: `button ${props.tone ?? ""} ${props.children ? "" : "square"}`,
    title: [props.label, props.shortcut && `(${props.shortcut})`].filter(Boolean).join(" ") || undefined,
    "aria-label": props.label,
  };
  const content = (
    <>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </>
  );
  if (props.href) {
    return (
      <a {...shared} href={props.href}>
        {content}
      </a>
    );
  }
  return (
    <button
      {...shared}
      type={props.submit ? "submit" : "button"}
      disabled={props.disabled}
      aria-disabled={props.busy}
      aria-pressed={props.pressed}
      onClick={props.onClick}
    >
      {content}
    </button>
  );
}
