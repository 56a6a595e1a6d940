import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { gridStep } from "../draw/ground.ts";
import { nextGhost } from "../draw/places.ts";
import type { Setting } from "../draw/surface.ts";
import { Button } from "../ui/button.tsx";
import { useRefresh, useShortcuts } from "../ui/hooks.ts";
import { Legend } from "./legend.tsx";
import type { Viewer } from "./viewer.ts";

const PAN_PIXELS = 60;
const ZOOM_STEP = 1.4;

interface StageProps {
  viewer: Viewer;
  setting: Setting;
  inPast: boolean;
  /** Banners and notices. */
  children: ComponentChildren;
}

function Instruments({ viewer }: { viewer: Viewer }): JSX.Element | null {
  useRefresh(200);
  const { world, surface } = viewer;
  if (!world || !surface) return null;
  const step = gridStep(surface.camera);
  return (
    <>
      {!surface.arena && !surface.football && <Legend world={world} coloring={surface.coloring} />}
      <div class="ruler figures">
        {Number(step.toPrecision(1))} {step === 1 ? "unit" : "units"}
        {world.dimensions === 3 && ", from above"}
        <div style={{ width: `${step * surface.camera.scale}px` }} />
      </div>
      <div class="float zoom">
        {world.tables.some((table) => table.has("tactus.Collider")) && (
          <Button
            icon="contact"
            tone="quiet"
            label="Show contacts"
            shortcut="C"
            pressed={surface.showsContacts}
            onClick={() => viewer.toggleContacts()}
          />
        )}
        <Button
          icon="plus"
          tone="quiet"
          label="Zoom in"
          shortcut="+"
          onClick={() => viewer.zoom(ZOOM_STEP)}
        />
        <Button
          icon="minus"
          tone="quiet"
          label="Zoom out"
          shortcut="-"
          onClick={() => viewer.zoom(1 / ZOOM_STEP)}
        />
        <Button
          icon="fit"
          tone="quiet"
          label="Show the whole world"
          shortcut="0"
          onClick={() => viewer.fit()}
        />
      </div>
    </>
  );
}

/** The picture of a world, and the keys that look around it. */
export function Stage({ viewer, setting, inPast, children }: StageProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const abort = new AbortController();
    if (canvas.current) viewer.attach(canvas.current, setting, abort.signal);
    return () => abort.abort();
  }, [viewer, JSON.stringify(setting)]);

  const selectNext = (direction: 1 | -1) =>
    viewer.world && viewer.select(nextGhost(viewer.world, viewer.selected, direction));
  useShortcuts({
    ArrowLeft: () => viewer.pan(PAN_PIXELS, 0),
    ArrowRight: () => viewer.pan(-PAN_PIXELS, 0),
    ArrowUp: () => viewer.pan(0, PAN_PIXELS),
    ArrowDown: () => viewer.pan(0, -PAN_PIXELS),
    "+": () => viewer.zoom(ZOOM_STEP),
    "=": () => viewer.zoom(ZOOM_STEP),
    "-": () => viewer.zoom(1 / ZOOM_STEP),
    "0": () => viewer.fit(),
    c: () => viewer.toggleContacts(),
    n: () => selectNext(1),
    p: () => selectNext(-1),
    f: () => viewer.follow(viewer.followed === viewer.selected ? undefined : viewer.selected),
    Escape: () => (viewer.followed === undefined ? viewer.select(undefined) : viewer.follow(undefined)),
  });

  return (
    <div class={`stage ${inPast ? "past" : ""}`}>
      <canvas ref={canvas} tabIndex={0} aria-label="The world from above" />
      <Instruments viewer={viewer} />
      {children}
    </div>
  );
}
