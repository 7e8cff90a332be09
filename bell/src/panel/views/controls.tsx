import type { ButtonHTMLAttributes, VNode } from "preact";
import { useCallback } from "preact/hooks";

export function Icon({ icon }: { icon: string | Element }): VNode {
  const fill = useCallback(
    (holder: HTMLElement | null) => holder?.replaceChildren((icon as Element).cloneNode(true)),
    [icon],
  );
  if (typeof icon !== "string") return <span class="custom" aria-hidden="true" ref={fill} />;
  return (
    <svg class="glyph" viewBox="0 0 24 24" aria-hidden="true">
      <path d={icon} />
    </svg>
  );
}

type IconButtonProps = ButtonHTMLAttributes & { icon: string; label: string };

export function IconButton({ icon, label, ...rest }: IconButtonProps): VNode {
  return (
    <button class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon icon={icon} />
    </button>
  );
}

export function TextButton({ label, ...rest }: ButtonHTMLAttributes & { label: string }): VNode {
  return (
    <button class="text-button" {...rest}>
      {label}
    </button>
  );
}
