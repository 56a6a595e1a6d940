import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { explain } from "./errors.ts";
import { openSession } from "./session.ts";

interface SignInProps {
  /** Why the last token no longer does. */
  reason: string | undefined;
  onToken: (token: string) => void;
}

export function SignIn({ reason, onToken }: SignInProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [failure, setFailure] = useState(reason);
  useTitle("Sign in");
  useLayoutEffect(() => input.current?.focus(), []);

  const submit = async (event: Event) => {
    event.preventDefault();
    const token = input.current?.value.trim().replace(/^Bearer\s+/i, "") ?? "";
    if (!/^[\w.-]+$/.test(token))
      return setFailure("A token has only letters, digits, dots, hyphens and underscores");
    try {
      await openSession(token);
      onToken(token);
    } catch (error) {
      setFailure(explain(error));
    }
  };

  // The field has no name, so no form submission could put it in an address.
  return (
    <Notice
      icon="key"
      title="This server needs a token"
      detail="It is kept in this tab only, until you close it."
    >
      <form class="sign-in" onSubmit={submit}>
        <div class="field">
          <label for="token">Token</label>
          <input ref={input} id="token" type="password" required autocomplete="off" />
          <small>
            Whoever runs the server makes one with <code>tactus token create</code>.
          </small>
        </div>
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
