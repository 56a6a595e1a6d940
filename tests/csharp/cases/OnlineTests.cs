using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Tactus.Games.Arena;
using Zoo = Tactus.Games.Zoo;

namespace Tactus.Tests {
  internal static class OnlineTests {
    private static Server Shared => Server.Shared;

    [Test]
    public static void AGhostClientPlays() => Play(ClientMode.Ghost);

    [Test]
    public static void ALockstepClientPlays() => Play(ClientMode.Lockstep);

    [Test]
    public static void ARollbackClientPlays() => Play(ClientMode.Rollback);

    [Test]
    public static void WithDatagramsOffAClientStaysOnTheStream() => PlayOnTheStream(Shared, datagrams: false);

    [Test]
    public static void AClientOfAServerWithNoUdpStaysOnTheStream() {
      using var server = new Server("--udp", "off");
      PlayOnTheStream(server, datagrams: null);
    }

    [Test]
    public static void TheFirstUpdateHasTheFirstStatesAppearances() {
      using Client client = Shared.Join(new ClientOptions { World = Shared.CreateWorld(Server.Zoo) });
      Expect.Equal(client.Appearances.Count, 0);
      client.Update();
      Entity[] all = client.World.ReadEntities(client.World.Select()).ToArray();
      Expect.Equal((all.Length, all.Except(client.Appearances.Select(entry => entry.Entity)).Count()), (301, 0));
      Expect.True(client.GetLimits().Length > 0 && client.Status.Player == null);
      client.KeepAlive();
      client.Update();
      Expect.Equal(client.Appearances.Count, 0);
    }

    [Test]
    public static async Task AViewCanBeSetBeforeConnecting() {
      using var client = new Client(new ClientOptions { World = Shared.CreateWorld(Server.Zoo) });
      client.SetView(new Vec3(1, 2, 3), radius: 1);
      await client.ConnectAsync(Shared.Url);
      Expect.Equal(client.World.Count(client.World.Select()), 1);
    }

    [Test]
    public static void OutcomesAreAwaitedOnTheThreadThatUpdates() {
      using Client client = Shared.Join(new ClientOptions { World = Shared.CreateWorld(Server.Zoo), Player = 0 });
      int thread = Environment.CurrentManagedThreadId;
      async Task Script() {
        Outcome refused = await client.SendCommandAsync(new Zoo.Echo { Refuse = true });
        Expect.Equal((refused.Accepted, refused.Code), (false, Code.FailedPrecondition));
        Expect.True(refused.Message.Contains("as you wish") && Environment.CurrentManagedThreadId == thread);
        Expect.True((await client.SendCommandAsync(new Zoo.Wave())).Accepted);
      }
      Task script = Script();
      Server.Until("both outcomes", client, () => script.IsCompleted);
      script.Wait("the script");

      Task<Outcome> orphan = client.SendCommandAsync(new Zoo.Wave());
      client.Dispose();
      Expect.Throws<ObjectDisposedException>(() => orphan.Wait("the orphan"));
    }

    [Test]
    public static void AClientThatEndsThrowsWhyAndStaysReadable() {
      string world = Shared.CreateWorld(Server.Zoo);
      using Client client = Shared.Join(new ClientOptions { World = world, Player = 0 });
      Shared.Call($"world delete {world}");
      Task<Outcome> outcome = client.SendCommandAsync(new Zoo.Wave());
      TactusException end = Expect.Throws<TactusException>(() => Server.Until("the end", client, () => false));
      Expect.Equal((client.Status.State, client.Status.Code), (ClientState.Ended, end.Code));
      Expect.True(outcome.IsCompleted && client.World.Count(client.World.Select<Zoo.Hostile>()) == 300);
      Expect.Fails(end.Code, end.Message, client.Update);
    }

    [Test]
    public static void AMissingWorldFailsTheConnect() =>
        Expect.Fails(Code.NotFound, "nowhere", () => Shared.Join(new ClientOptions { World = "nowhere" }));

    [Test]
    public static void AConnectCanBeCancelledOrTimeOut() {
      var silent = new TcpListener(IPAddress.Loopback, 0);
      silent.Start();
      string url = $"http://{silent.LocalEndpoint}";
      using var cancelled = new Client(new ClientOptions { World = "any" });
      using var cancellation = new CancellationTokenSource();
      Task connect = cancelled.ConnectAsync(url, cancellation.Token);
      Server.Until("the connection", silent.Pending);
      cancellation.Cancel();
      Expect.Throws<OperationCanceledException>(() => connect.Wait("the cancellation"));
      Expect.Equal(cancelled.Status.State, ClientState.Ended);

      using var hasty = new Client(new ClientOptions { World = "any", Timeout = TimeSpan.FromMilliseconds(50) });
      Expect.Fails(Code.DeadlineExceeded, "", () => hasty.ConnectAsync(url).Wait("the time-out"));
      silent.Stop();
    }

    [Test]
    public static void AResumeTokenTakesTheSeatBack() {
      var options = new ClientOptions { World = Shared.CreateWorld(Server.Arena), Player = 3 };
      Entity fighter;
      using (Client first = Shared.Join(options)) {
        Server.Until("a fighter", first, () => OfflineTests.FighterOf(first.World, 3) != default);
        (fighter, options.ResumeToken) = (OfflineTests.FighterOf(first.World, 3), first.Status.ResumeToken);
      }
      using Client second = Shared.Join(options);
      Expect.Equal(OfflineTests.FighterOf(second.World, 3), fighter);
      Shared.Call($"world delete {options.World}");
    }

    [Test]
    public static void ABadTokenIsRefusedAndAGoodOnePlays() {
      string keys = Server.NewPath();
      Server.Run($"token keygen {keys}");
      using var server = new Server("--token-keys", keys);
      string admin = Server.WriteFile(Server.Run($"token create --token-keys {keys} --role admin"));
      string world = server.CreateWorld(Server.Zoo, $"--token-file {admin}");
      Expect.Fails(Code.Unauthenticated, "", () => server.Join(new ClientOptions { World = world, Token = "junk" }));
      using var client = new Client(new ClientOptions { World = world, Player = 6, Token = "junk" });
      client.SetToken(Server.Run($"token create --token-keys {keys} --role player --world {world} --player 6"));
      client.ConnectAsync(server.Url).Wait("the first state");
      Expect.Equal(client.Status.Player, 6);
    }

    [Test]
    public static void EveryOptionReachesTheLibrary() {
      var options = new ClientOptions {
        World = Shared.CreateWorld(Server.Zoo),
        Game = "zoo",
        Mode = ClientMode.Rollback,
        Player = 1,
        Team = 2,
        AllowPlainTextToken = false,
        Servers = { ["127.0.0.1:1"] = Shared.Url },
        Timeout = Server.Patience,
        Reconnect = TimeSpan.Zero,
        MaxSnapshotBytes = 4096,
        MaxRollback = 8,
        InputDelay = 3,
        MaxInputDelay = TimeSpan.Zero,
        Datagrams = true,
        Predict = false,
        Paced = false,
        MaxExtrapolation = TimeSpan.Zero,
        MaxPrediction = TimeSpan.FromSeconds(0.5),
        Smoothing = TimeSpan.Zero,
        SnapDistance = 2,
        TeleportSpeed = double.PositiveInfinity,
        TeleportDistance = 10,
      };
      using Client client = Shared.Join(options);
      Server.Until("the seat", client, () => client.Stats.InputDelay >= 3 && client.World.Tables.Any(table =>
          table.Domain == Domain.Hidden && table.Records.Any(record => record.Name == "Seat") &&
          client.World.Read<Zoo.Seat>(table.Group)[0].Team == 2));
    }

    [Test]
    public static void RelayPlayersGetTheSameTicksAndAnOutvotedOneIsRepaired() {
      string world = Shared.CreateWorld(Server.WriteFile("play: {modes: [relay]}", ".yaml"));
      RelayPlayer[] players = Enumerable.Range(0, 3).Select(player => new RelayPlayer(world, player)).ToArray();
      void Until(string what, Func<bool> done) => Server.Until(what, () => {
        foreach (RelayPlayer player in players) player.RunFrame();
        return done();
      });
      Until("datagrams", () => players.All(player => player.Client.Stats.UsesDatagrams));
      Until("all inputs", () => players.All(player => player.Seen.Count == 3));
      Expect.Items(players[0].Seen.OrderBy(entry => entry), new[] { (0L, 10), (1L, 11), (2L, 12) });
      Expect.Equal(players[1].Client.Relay.GetInput(players[1].Client.Stats.InputTick).Span[0], (byte)11);
      players[2].Sum += 1000;
      Until("the repair", () => players[2].WasRepaired);
      Expect.True(!players[0].WasRepaired && !players[0].Client.HasWorld);
      foreach (RelayPlayer player in players) player.Client.Dispose();
    }

    [Test]
    public static void TheProgramsOwnSocketCarriesTheStream() {
      string world = Shared.CreateWorld(Server.Zoo);
      using var client = new Client(new ClientOptions { World = world, Player = 0 });
      client.ConnectHosted(Shared.Url);
      var socket = new OwnSocket(client.Socket);
      void Until(string what, Func<bool> done) => Server.Until(what, () => {
        socket.Pump();
        client.Update();
        return done();
      });
      Until("the world", () => client.HasWorld);
      socket.Break();
      Task<Outcome> outcome = client.SendCommandAsync(new Zoo.Wave());
      Until("the outcome", () => outcome.IsCompleted);
      Expect.Equal((outcome.Result.Accepted, client.Stats.Reconnects), (true, 1L));
      Expect.True(!client.Stats.UsesDatagrams);
      Shared.Call($"world delete {world}");
      Expect.Throws<TactusException>(() => Until("the end", () => false), "delete");
    }

    private static void Play(ClientMode mode) {
      string name = Shared.CreateWorld(Server.Arena);
      using Client client = Shared.Join(new ClientOptions { World = name, Player = 2, Mode = mode });
      World world = client.World;
      Server.Until("datagrams", client, () => client.Stats.UsesDatagrams);
      Server.Until("a fighter", client, () => OfflineTests.FighterOf(world, 2) != default);
      Entity fighter = OfflineTests.FighterOf(world, 2);
      Expect.True(world.TryFind(fighter, out EntityInfo info) && info.Owner == 2 && client.Status.Player == 2);
      System.Numerics.Vector3 start = world.Get<Position>(fighter).Value.ToVector3();
      client.SendInput(new Controls { Move = new Vec2(-start.X, -start.Y), Fire = true });
      Server.Until("a step", client, () => (world.Get<Position>(fighter).Value.ToVector3() - start).Length() > 1);
      Server.Until("a confirmed hit", client, () => client.Events.Any(told =>
          told.Status == EventStatus.Confirmed && told.TryAs(out Hit hit) && hit.Damage > 0));
      Server.Until("checks", client, () =>
          (mode == ClientMode.Ghost ? client.Stats.Snapshots : client.Stats.HashChecks) > 0);
      Expect.True(client.Stats.Desyncs == 0 && client.Stats.BytesSent > 0);
      // A busy machine can stall for long enough to cause a fallback.
      Server.Until("datagrams still", client, () => client.Stats.UsesDatagrams && client.Stats.DatagramLoss < 0.5);
      client.Leave();
      Expect.Equal(client.Status.State, ClientState.Ended);
      // The seat is free at once.
      Server.Until("the leave", () => !Shared.Call($"entity list {name} --with Avatar").Contains("Player"));
      Shared.Call($"world delete {name}");
    }

    private static void PlayOnTheStream(Server server, bool? datagrams) {
      string name = server.CreateWorld(Server.Arena);
      using Client client = server.Join(new ClientOptions { World = name, Player = 2, Datagrams = datagrams });
      Server.Until("snapshots", client, () => client.Stats.Snapshots > 20);
      Expect.Equal((client.Stats.UsesDatagrams, client.Stats.Fallbacks), (false, 0L));
      server.Call($"world delete {name}");
    }

    // Its game adds up every input's first byte.
    private sealed class RelayPlayer {
      private long tick;
      private bool wasOutvoted;

      public RelayPlayer(string world, int player) {
        Client = Shared.Join(new ClientOptions { World = world, Player = player, Mode = ClientMode.Relay });
        Client.Relay.SendInput(new[] { (byte)(10 + player) });
      }

      public Client Client { get; }
      public ulong Sum { get; set; }
      public HashSet<(long, int)> Seen { get; } = new();
      public bool WasRepaired { get; private set; }

      public void RunFrame() {
        Client.Update();
        Relay relay = Client.Relay;
        if (relay.StateTick is { } loaded) {
          (tick, Sum) = (loaded, relay.State.IsEmpty ? 0 : BitConverter.ToUInt64(relay.State.Span));
          WasRepaired = wasOutvoted;
        }
        foreach (RelayTick next in relay.Ticks) {
          Expect.Equal(next.Tick, ++tick);
          foreach (RelayInput input in next.Inputs.Where(input => !input.Data.IsEmpty)) {
            Sum += input.Data.Span[0];
            Seen.Add((input.Player, input.Data.Span[0]));
          }
          if (tick % 5 == 0) relay.SendChecksum(tick, Sum);
        }
        if (relay.WantsState) relay.UploadState(tick, BitConverter.GetBytes(Sum));
        wasOutvoted |= relay.Desyncs.Any(desync => desync.Own == desync.Majority + 1000);
      }
    }

    // .NET's own WebSocket. It blocks to open and to send, which a game would not.
    private sealed class OwnSocket {
      private readonly HostedSocket end;
      private ClientWebSocket? socket;
      private ConcurrentQueue<(WebSocketMessageType Type, byte[] Bytes)> inbox = new();

      public OwnSocket(HostedSocket end) => this.end = end;

      public void Pump() {
        while (socket != null && inbox.TryDequeue(out var message)) {
          if (message.Type == WebSocketMessageType.Binary) {
            end.Receive(message.Bytes);
          } else {
            end.ReceiveText(Encoding.UTF8.GetString(message.Bytes));
            Drop();
          }
        }
        for (SocketAction action; (action = end.Next(canSend: socket != null)).Kind != SocketActionKind.Wait;) {
          if (action.Kind == SocketActionKind.Open) {
            (socket, inbox) = (new ClientWebSocket { Options = { Proxy = null } }, new());
            socket.Options.AddSubProtocol("tactus.v1");
            socket.ConnectAsync(new Uri(action.Url), default).Wait("the socket");
            _ = Read(socket, inbox);
          } else if (action.Kind == SocketActionKind.Send) {
            // The server may have closed it, and its last message then says why.
            var bytes = new ArraySegment<byte>(action.Bytes.ToArray());
            Task.WaitAny(socket!.SendAsync(bytes, WebSocketMessageType.Binary, true, default));
          } else {
            Drop();
          }
        }
      }

      public void Break() {
        Drop();
        end.End("the test broke it");
      }

      private static async Task Read(WebSocket from, ConcurrentQueue<(WebSocketMessageType, byte[])> to) {
        var buffer = new byte[4096];
        var message = new MemoryStream();
        while (from.State == WebSocketState.Open) {
          WebSocketReceiveResult part = await from.ReceiveAsync(new ArraySegment<byte>(buffer), default);
          message.Write(buffer, 0, part.Count);
          if (!part.EndOfMessage) continue;
          to.Enqueue((part.MessageType, message.ToArray()));
          message.SetLength(0);
        }
      }

      private void Drop() {
        socket?.Abort();
        socket = null;
      }
    }
  }
}
