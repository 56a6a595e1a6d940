import type { Caller } from "@tactus/client/api";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { callerOf } from "./credentials.ts";
import { explain } from "./errors.ts";

const TITLE = "This server needs a token";

interface SignInProps {
  /** Why the last token no longer does. */
  reason: string | undefined;
  /** Hears of a token that the server takes. */
  onToken: (token: string, caller: Caller) => void;
}

/** A field for a token, and a function that has the server check what it holds. */
function useTokenField(onToken: SignInProps["onToken"]): [JSX.Element, () => Promise<void>] {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = async () => {
    const token = input.current?.value.trim().replace(/^Bearer\s+/i, "") ?? "";
    if (!/^[\w.-]+$/.test(token))
      throw new Error("a token has only letters, digits, dots, hyphens and underscores");
    onToken(token, await callerOf(token));
  };
  // The field has no name, so no form submission could put it in an address.
  const field = (
    <div class="field">
      <label for="token">Token</label>
      <input ref={input} id="token" type="password" required autocomplete="off" />
      <small>
        Whoever runs the server makes one with <code>tactus token create</code>.
      </small>
    </div>
  );
  return [field, submit];
}

export function SignIn({ reason, onToken }: SignInProps): JSX.Element {
  const [failure, setFailure] = useState(reason);
  const [field, submit] = useTokenField(onToken);
  useTitle("Sign in");
  const onSubmit = (event: Event) => {
    event.preventDefault();
    submit().catch((error: unknown) => setFailure(explain(error)));
  };
  return (
    <Notice icon="key" title={TITLE} detail="It is kept in this tab only, until you close it.">
      <form class="sign-in" onSubmit={onSubmit}>
        {field}
        {failure && (
          <p class="failure" role="alert">
            {failure}
          </p>
        )}
        <Button submit tone="primary">
          Sign in
        </Button>
      </form>
    </Notice>
  );
}

/** Takes the next token over a page that stays open, so that a player keeps the seat. */
export function TokenDialog({
  reason,
  onToken,
  onClose,
}: SignInProps & { onClose: () => void }): JSX.Element {
  const [field, submit] = useTokenField(onToken);
  return (
    <Dialog
      title={reason ? TITLE : "Give a new token"}
      action="Sign in"
      cancel={reason && "Sign out"}
      failure={reason}
      onConfirm={submit}
      onClose={onClose}
    >
      <p class="muted">With a token for the same role and player, you go on where you are.</p>
      {field}
    </Dialog>
  );
}
