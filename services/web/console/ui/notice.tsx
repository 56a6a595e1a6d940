import type { ComponentChildren, JSX } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface NoticeProps {
  /** Without one it shows that something is under way. */
  icon?: IconName;
  title: string;
  detail?: string;
  /** What can be done about it. */
  children?: ComponentChildren;
}

/** Stands where there is nothing else to show: while loading, when empty, or after a failure. */
export function Notice({ icon, title, detail, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${icon === "alert" ? "bad" : ""}`} role={icon === "alert" ? "alert" : "status"}>
      <span class="notice-mark">{icon ? <Icon name={icon} /> : <span class="spinner" />}</span>
      <h2>{title}</h2>
      {detail && <p>{detail}</p>}
      {children && <div class="row">{children}</div>}
    </div>
  );
}
