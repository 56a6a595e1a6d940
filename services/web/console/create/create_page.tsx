import { Code } from "@tactus/client";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { codeOf, explain, messageOf } from "../app/errors.ts";
import { freeName, goTo, linkTo, NAME, NAME_RULE } from "../app/route.ts";
import { idOf, type Session, useSession } from "../app/session.ts";
import { keep, recallObject } from "../app/storage.ts";
import { Button } from "../ui/button.tsx";
import { counted } from "../ui/format.ts";
import { useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { announceFailure } from "../ui/toasts.tsx";
import { Editor, revealFault } from "./editor.tsx";
import { moveFaults, parseFaults, SCENE_PATH, type SceneFault } from "./scene_faults.ts";

interface Example {
  name: string;
  scene: string;
}

interface Draft {
  name: string;
  scene: string;
  paused?: boolean;
}

/** By example, or "" for the user's own. These are the drafts that the tab's storage could not take. */
const unstored = new Map<string, Draft>();
addEventListener("beforeunload", (event) => unstored.size > 0 && event.preventDefault());

/** What was typed outlasts a reload, and a look at another page. */
function keepDraft(source: string, draft: Draft | undefined): void {
  if (keep(`draft/${source}`, JSON.stringify(draft)) || !draft) unstored.delete(source);
  else unstored.set(source, draft);
}

function recallDraft(source: string, initial: Draft): Draft {
  return unstored.get(source) ?? { ...initial, ...recallObject<Draft>(`draft/${source}`) };
}

/** The comment that a scene starts with, up to its first blank line. */
function summaryOf(scene: string): string {
  return (/^(?:# .*\n)+/.exec(scene)?.[0] ?? "").replaceAll(/^# /gm, "").replace(/[^.]*:\s*$/, "");
}

/** Each has a name that no world has yet. */
async function loadExamples({ api, onlyWorld }: Session): Promise<(Example & { draft: Draft })[]> {
  const response = await fetch("examples.json");
  if (!response.ok) throw new Error(`the examples cannot be read: ${response.status}`);
  const examples: Example[] = await response.json();
  const taken = onlyWorld
    ? []
    : (await api.worlds.listWorlds({ pageSize: 1000 })).worlds.map(({ name }) => idOf(name));
  return examples.map(({ name, scene }) => ({
    name,
    scene,
    draft: { name: onlyWorld ?? freeName(name, taken), scene },
  }));
}

function SceneForm({ source, initial }: { source: string; initial: Draft }): JSX.Element {
  const { api } = useSession();
  const area = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useState(() => recallDraft(source, initial));
  const [faults, setFaults] = useState<SceneFault[]>([]);
  const [failure, setFailure] = useState<string>();
  const [busy, setBusy] = useState(false);
  const reveal = (fault: SceneFault) => area.current && revealFault(area.current, fault);

  const edit = (change: Partial<Draft>) => {
    keepDraft(source, { ...draft, ...change });
    setDraft({ ...draft, ...change });
    setFailure(undefined);
    if (change.scene !== undefined) setFaults(moveFaults(faults, draft.scene, change.scene));
  };

  const create = async (event: Event) => {
    event.preventDefault();
    if (busy) return;
    if (!NAME.test(draft.name)) return setFailure(`A name is ${NAME_RULE}`);
    setBusy(true);
    try {
      await api.worlds.createWorld({
        worldId: draft.name,
        scene: draft.scene,
        scenePath: SCENE_PATH,
        paused: draft.paused,
      });
      keepDraft(source, undefined);
      goTo({ page: "world", world: draft.name });
    } catch (error) {
      const found = codeOf(error) === Code.InvalidArgument ? parseFaults(messageOf(error)) : [];
      setFaults(found);
      setFailure(found.length === 0 ? explain(error) : undefined);
      if (found[0]?.line) reveal(found[0]);
      setBusy(false);
    }
  };

  const createOnCtrlEnter = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void create(event);
  };

  return (
    <form onSubmit={create} onKeyDown={createOnCtrlEnter}>
      <Editor text={draft.scene} faults={faults} area={area} onInput={(scene) => edit({ scene })} />
      {faults.length > 0 && (
        <div class="faults" role="alert">
          <strong class="wrong">The scene has {counted(faults.length, "error")}</strong>
          <ul>
            {faults.map((fault) => (
              <li key={fault}>
                {fault.line && (
                  <button type="button" class="link" onClick={() => reveal(fault)}>
                    Line {fault.line}
                  </button>
                )}
                <span>{fault.message}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
      <footer>
        <label class="row">
          <strong>Name</strong>
          <input
            value={draft.name}
            placeholder="my-world"
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            aria-invalid={draft.name !== "" && !NAME.test(draft.name)}
            onInput={(event) => edit({ name: event.currentTarget.value })}
          />
        </label>
        <label class="row">
          <input
            type="checkbox"
            checked={!!draft.paused}
            onChange={(event) => edit({ paused: event.currentTarget.checked })}
          />
          Start paused
        </label>
        <span class="grow wrong" role="alert">
          {failure}
        </span>
        {source !== "" && draft.scene !== initial.scene && (
          <Button tone="quiet" onClick={() => edit({ scene: initial.scene })}>
            Reset to the example
          </Button>
        )}
        <Button submit tone="primary" shortcut="Ctrl+Enter" busy={busy}>
          {busy ? "Creating…" : "Create world"}
        </Button>
      </footer>
    </form>
  );
}

export function CreatePage({ example }: { example: string | undefined }): JSX.Element {
  const session = useSession();
  const [examples, setExamples] = useState<Awaited<ReturnType<typeof loadExamples>>>();
  useTitle("New world");
  useEffect(() => {
    loadExamples(session).then(setExamples, (error) => {
      announceFailure(error);
      setExamples([]);
    });
  }, [session]);
  if (!examples) return <Notice title="Loading examples" />;

  const chosen = examples.find(({ name }) => name === example);
  const source = chosen?.name ?? "";
  return (
    <div class="create">
      <nav class="examples" aria-label="Examples">
        <h3>Start from</h3>
        <a href="#/new" aria-current={!chosen}>
          <strong>Your own scene</strong>
          <small>Paste YAML or JSON</small>
        </a>
        {examples.map(({ name, scene }) => (
          <a key={name} href={linkTo({ page: "create", example: name })} aria-current={name === source}>
            <strong>{name}</strong>
            <small>{summaryOf(scene)}</small>
          </a>
        ))}
      </nav>
      <SceneForm
        key={source}
        source={source}
        initial={chosen?.draft ?? { name: session.onlyWorld ?? "", scene: "" }}
      />
    </div>
  );
}
