// Takes the pictures of docs/console.md. It needs pngquant on PATH.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { until } from "../web_client/server.mjs";
import { launchChromium } from "./chromium.mjs";
import { Server } from "./server.mjs";

const folder = join(process.env.BUILD_WORKSPACE_DIRECTORY, "docs/images");

await using server = await Server.start({ demo: true });
await using browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, deviceScaleFactor: 2 });
const reach = (tick) => until(async () => (await server.world("flock")).tick >= tick, 50);
const keep = async (name) =>
  execFileSync("pngquant", ["--force", "--nofs", "--speed", "1", "--output", join(folder, name), "-"], {
    input: await page.screenshot(),
  });

await page.goto(`${server.url}/#/worlds/flock`);
await page.getByRole("region", { name: "Legend" }).waitFor();
await reach(180);
await server.api.saves.createSave({ parent: "worlds/flock", saveId: "dusk" });
for (const key of "++") await page.keyboard.press(key);
// By now flocks have formed, and the charts are full.
await reach(390);
await page.locator("canvas").click({ position: { x: 560, y: 300 } });
await reach(450);
await page.locator("canvas").blur();
await keep("console.png");

await server.create("physics", await server.example("physics"), true);
await server.step("physics", 300);
await page.goto(`${server.url}/#/worlds/physics`);
await page.getByRole("button", { name: "Show contacts" }).click();
await page.waitForTimeout(500);
await keep("physics.png");
