import "./styles/console.css";
import { render } from "preact";
import { App } from "./app/app.tsx";
import { releaseClickedControls } from "./ui/hooks.ts";

releaseClickedControls();
render(<App />, document.body);
