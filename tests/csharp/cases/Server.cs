using System;
using System.Diagnostics;
using System.IO;
using System.Text.RegularExpressions;
using System.Threading;

namespace Tactus.Tests {
  /// <summary>The zoo's own `tactus serve`, on free ports.</summary>
  internal sealed class Server : IDisposable {
    public const string Zoo = "tests/zoo/zoo.yaml";
    public const string Arena = "examples/arena/arena.yaml";
    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(60);

    private const string Command = "tests/zoo/zoo";

    private static Server? shared;
    private static int names;

    private readonly Process process;
    private readonly string address;

    public Server(params string[] flags) {
      process = Start(Command, $"serve --json --listen 127.0.0.1:0 --web 127.0.0.1:0 --metrics off --log-level error " +
          $"--data {NewPath()} {string.Join(" ", flags)}");
      string ready = process.StandardOutput.ReadLine() ?? throw new InvalidOperationException("it did not start");
      address = Regex.Match(ready, "\"address\": ?\"([^\"]+)").Groups[1].Value;
      Url = "http://" + Regex.Match(ready, "\"web\": ?\"(?:http://)?([^\"/]+)").Groups[1].Value;
    }

    public static Server Shared => shared ??= new Server();
    public string Url { get; }

    public static void StopShared() => shared?.Dispose();

    public static string NewPath() =>
        Path.Combine(Environment.GetEnvironmentVariable("TEST_TMPDIR") ?? Path.GetTempPath(), $"{Guid.NewGuid()}");

    public static string WriteFile(string text, string suffix = "") {
      string path = NewPath() + suffix;
      File.WriteAllText(path, text);
      return path;
    }

    /// <summary>Gives what a command printed.</summary>
    public static string Run(string arguments, string program = Command) {
      using Process command = Start(program, arguments);
      string output = command.StandardOutput.ReadToEnd();
      command.WaitForExit();
      Expect.True(command.ExitCode == 0, $"{program} {arguments} failed");
      return output.Trim();
    }

    /// <summary>A scene's first state, as a save file.</summary>
    public static byte[] SaveOf(string scene) {
      string path = NewPath();
      Run($"run {scene} --ticks 1 --save {path}");
      return File.ReadAllBytes(path);
    }

    public static Client Offline(string scene, ClientOptions? options = null) {
      var client = new Client(options);
      client.OpenSave(SaveOf(scene));
      return client;
    }

    /// <summary>Runs `frame` until it gives true.</summary>
    public static void Until(string what, Func<bool> frame) {
      for (var clock = Stopwatch.StartNew(); !frame(); Thread.Sleep(5)) {
        Expect.True(clock.Elapsed < Patience, $"timed out: {what}");
      }
    }

    public static void Until(string what, Client client, Func<bool> condition) => Until(what, () => {
      client.Update();
      return condition();
    });

    public string Call(string arguments) => Run($"{arguments} --server {address}");

    /// <summary>Gives its name.</summary>
    public string CreateWorld(string scene, string flags = "") {
      string name = $"world-{++names}";
      Call($"world create {name} {scene} {flags}");
      return name;
    }

    public Client Join(ClientOptions options) {
      var client = new Client(options);
      client.ConnectAsync(Url).Wait("the first state");
      return client;
    }

    public void Dispose() {
      if (!process.HasExited) process.Kill();
      process.WaitForExit();
    }

    private static Process Start(string program, string arguments) =>
        Process.Start(new ProcessStartInfo(Path.GetFullPath(program), arguments) {
          RedirectStandardOutput = true,
          UseShellExecute = false,
        })!;
  }
}
