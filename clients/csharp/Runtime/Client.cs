#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Tactus.Generated;
using static Tactus.Native;

namespace Tactus {
  /// <summary>
  /// Plays or watches one world: on a server, with no server, or from a replay. Start it once, and then call
  /// <see cref="Update"/> in each frame. Any thread can use it, but only one at a time. The lists that it gives
  /// are filled again by the next update.
  /// </summary>
  public sealed class Client : IDisposable {
    private const int ConnectPollMs = 2;

    private readonly ClientMode mode;
    private readonly Func<double>? clock;
    private readonly News news = new News();
    private readonly Dictionary<ulong, TaskCompletionSource<Outcome>> awaited = new();
    private uint handle;
    // ConnectAsync made the update that brought the first state, and the program has not had its news.
    private bool holdsFirstUpdate;

    public Client(ClientOptions? options = null) {
      options ??= new ClientOptions();
      (mode, clock) = (options.Mode, options.Clock);
      World = new World(this);
      Relay = new Relay(this);
      Socket = new HostedSocket(this);
      handle = Handles.Create();
      try {
        options.ApplyTo(handle);
      } catch {
        Dispose();
        throw;
      }
    }

    /// <summary>It can be read once <see cref="HasWorld"/> is true, and still after the client has ended.</summary>
    public World World { get; }
    public bool HasWorld => World.TryRefresh() == Code.Ok;
    /// <summary>For <see cref="ClientMode.Relay"/>.</summary>
    public Relay Relay { get; }
    /// <summary>For <see cref="ConnectHosted"/>.</summary>
    public HostedSocket Socket { get; }

    /// <summary>What the game told its players in the last update.</summary>
    public ArraySegment<GameEvent> Events => news.Events.Items;
    /// <summary>The entities that left in the last update, and then those that entered.</summary>
    public ArraySegment<Appearance> Appearances => news.Appearances.Items;
    /// <summary>Of the commands that the last update settled.</summary>
    public ArraySegment<Outcome> Outcomes => news.Outcomes.Items;
    /// <summary>Where the last update found that the world had parted from the server's. It is repaired.</summary>
    public ArraySegment<string> Desyncs => news.Desyncs.Items;

    public unsafe ClientStatus Status {
      get {
        Native.Status status;
        tactus_get_status(Handle, &status).Check();
        return new ClientStatus(status, Texts);
      }
    }

    public unsafe Stats Stats {
      get {
        Stats stats;
        tactus_get_stats(Handle, &stats).Check();
        return stats;
      }
    }

    internal uint Handle => handle != 0 ? handle : throw new ObjectDisposedException(nameof(Client));
    internal TextCache Texts { get; } = new TextCache();
    internal double Now => clock?.Invoke() ?? tactus_now_ms();
    /// <summary>What the library gave under another count is gone.</summary>
    internal long UpdateCount { get; private set; }

    /// <summary>Starts to join, and returns at once. `url` is the server's web port.</summary>
    public unsafe void Connect(string url) {
      fixed (byte* text = Utf8.Encode(url)) tactus_connect(Handle, text).Check();
    }

    /// <summary>
    /// Joins, and completes once the world can be read. Do not use the client meanwhile. The first
    /// <see cref="Update"/> then has the first state's news. If it is cancelled, the client leaves.
    /// </summary>
    public async Task ConnectAsync(string url, CancellationToken cancellation = default) {
      cancellation.ThrowIfCancellationRequested();
      Connect(url);
      try {
        do {
          // It goes back to the caller's context, so that in Unity the client stays on the main thread.
          await Task.Delay(ConnectPollMs, cancellation);
          Advance().Check();
          // The program cannot give another token while it waits.
          if (Status.WantsToken) throw new TactusException(Code.Unauthenticated, Status.Message);
        } while (mode == ClientMode.Relay ? Status.State == ClientState.Connecting : !HasWorld);
      } catch (OperationCanceledException) {
        // A server that has not answered yet may not confirm this either.
        if (handle != 0) _ = tactus_leave(handle);
        throw;
      }
      holdsFirstUpdate = true;
    }

    /// <summary>Starts to join over the program's own socket, which it drives with <see cref="Socket"/>.</summary>
    public unsafe void ConnectHosted(string url) {
      fixed (byte* text = Utf8.Encode(url)) tactus_connect_hosted(Handle, text).Check();
    }

    /// <summary>Runs a world with no server, from the bytes of a save file.</summary>
    public unsafe void OpenSave(ReadOnlySpan<byte> save) {
      fixed (byte* bytes = save) tactus_open_save(Handle, bytes, (uint)save.Length).Check();
    }

    /// <summary>Plays the bytes of a replay file.</summary>
    public unsafe void OpenReplay(ReadOnlySpan<byte> replay) {
      fixed (byte* bytes = replay) tactus_open_replay(Handle, bytes, (uint)replay.Length).Check();
    }

    /// <summary>Shows a world that stands still, from the answer of GetPastSnapshot.</summary>
    public unsafe void OpenSnapshot(ReadOnlySpan<byte> schema, ReadOnlySpan<byte> packed) {
      fixed (byte* first = schema, second = packed) {
        tactus_open_snapshot(Handle, first, (uint)schema.Length, second, (uint)packed.Length).Check();
      }
    }

    /// <summary>
    /// Takes what has come, moves the world on and sends what is due. It never blocks, and mends a broken stream
    /// by itself. Once the client has ended, it throws the reason.
    /// </summary>
    public void Update() {
      bool held = holdsFirstUpdate;
      holdsFirstUpdate = false;
      // A failure here comes again from the next update.
      if (held) _ = tactus_keep_alive(Handle, Now);
      Publish(held ? Code.Ok : Advance());
    }

    /// <summary>Keeps the connection alive during a long load, and leaves the world as it is.</summary>
    public void KeepAlive() => tactus_keep_alive(Handle, Now).Check();

    /// <summary>Replaces the token, for the next time that the client connects.</summary>
    public void SetToken(string token) =>
        ClientOptions.SetText(Handle, Option.Token, token ?? throw new ArgumentNullException(nameof(token)));

    /// <summary>The bytes of the server's PlayLimits message.</summary>
    public unsafe byte[] GetLimits() {
      byte* bytes;
      uint size;
      tactus_get_limits(Handle, &bytes, &size).Check();
      return new ReadOnlySpan<byte>(bytes, (int)size).ToArray();
    }

    /// <summary>
    /// Sends what waits, and gives the seat up. It blocks for up to a second, and throws if the server has not
    /// confirmed by then. The client has ended either way.
    /// </summary>
    public void Leave() {
      Code code = tactus_leave(Handle);
      TactusException? failure = code == Code.Ok ? null : TactusException.Last(code);
      FailAwaited(new TactusException(Code.Cancelled, "the client left before the command's outcome came"));
      if (failure != null) throw failure;
    }

    /// <summary>Frees the client. Unless it has left, the server holds its seat for a while.</summary>
    public void Dispose() {
      if (handle == 0) return;
      Handles.Destroy(handle);
      handle = 0;
      FailAwaited(new ObjectDisposedException(nameof(Client)));
    }

    /// <summary>It stands until the next. Only a world with no server takes another `player`.</summary>
    public void SendInput<T>(T input, long? player = null) where T : unmanaged, IInput {
      SetDraft(input);
      SendDraftInput(player);
    }

    /// <summary>It is applied exactly once. This gives the number of its entry in <see cref="Outcomes"/>.</summary>
    public ulong SendCommand<T>(T command, long? player = null) where T : unmanaged, ICommand {
      SetDraft(command);
      return SendDraftCommand(LayoutOf<T>.Value.Name, player);
    }

    /// <summary>
    /// The task completes inside the <see cref="Update"/> that brings the outcome, so the loop that calls Update
    /// must not wait for it. A refusal is an outcome; the task fails only if the client ends first.
    /// </summary>
    public Task<Outcome> SendCommandAsync<T>(T command, long? player = null) where T : unmanaged, ICommand {
      var outcome = new TaskCompletionSource<Outcome>();
      awaited.Add(SendCommand(command, player), outcome);
      return outcome.Task;
    }

    /// <summary>Sets a field of the draft input or of a draft command, by a path such as "Controls.move.x".</summary>
    public unsafe void SetDraft(string path, double value) {
      fixed (byte* name = Utf8.Encode(path)) tactus_set_number(Handle, name, value).Check();
    }

    /// <summary>The same for a text, an enum's name, a prototype's id, or a number as a scene writes it.</summary>
    public unsafe void SetDraft(string path, string text) {
      fixed (byte* name = Utf8.Encode(path), value = Utf8.EncodeSecond(text)) {
        tactus_set_text(Handle, name, value).Check();
      }
    }

    /// <summary>Sends the draft input, and keeps it.</summary>
    public void SendDraftInput(long? player = null) => tactus_send_input(Handle, player ?? OwnPlayer).Check();

    /// <summary>Sends the draft of the command with this name, which goes back to its defaults.</summary>
    public unsafe ulong SendDraftCommand(string command, long? player = null) {
      ulong sequence;
      fixed (byte* name = Utf8.Encode(command)) {
        tactus_send_command(Handle, player ?? OwnPlayer, name, &sequence).Check();
      }
      return sequence;
    }

    /// <summary>The part of the world that a ghost client asks to see. It can be set before connecting.</summary>
    public void SetView(Vec3 center, double radius = double.PositiveInfinity, Entity follow = default) =>
        tactus_set_view(Handle, center.X.ToDouble(), center.Y.ToDouble(), center.Z.ToDouble(), follow, radius)
            .Check();

    /// <summary>
    /// Makes or moves the client's marker of this kind, or with null clears it. A player's is a command, whose
    /// number this gives. A spectator's stays in its client, and gives 0.
    /// </summary>
    public unsafe ulong SetMarker(MarkerKind kind, Entity? target, bool skipAnimation = false) {
      ulong sequence;
      tactus_set_marker(Handle, kind, target ?? default, skipAnimation ? 1 : 0, &sequence).Check();
      return sequence;
    }

    /// <summary>With no server, a local player joins in the next tick.</summary>
    public void AddPlayer(long player, long? team = null) => tactus_add_player(Handle, player, team ?? -1).Check();

    public void RemovePlayer(long player) => tactus_remove_player(Handle, player).Check();

    /// <summary>How fast a save or a replay runs: from 0, which pauses it, to 64.</summary>
    public void SetSpeed(double speed) => tactus_set_speed(Handle, speed).Check();

    /// <summary>Runs this many ticks of a save or a replay now, in place of an update.</summary>
    public void Step(int ticks = 1) {
      if (ticks < 0) throw new ArgumentOutOfRangeException(nameof(ticks), ticks, "To go back, use Seek.");
      UpdateCount++;
      Publish(tactus_step(Handle, (uint)ticks));
    }

    /// <summary>Moves a replay to a tick, earlier or later, in place of an update.</summary>
    public void Seek(long tick) {
      UpdateCount++;
      Publish(tactus_seek(Handle, tick));
    }

    /// <summary>The world of a save or a replay, as a save file.</summary>
    public unsafe byte[] Save() {
      byte* bytes;
      uint size;
      tactus_save(Handle, &bytes, &size).Check();
      return new ReadOnlySpan<byte>(bytes, (int)size).ToArray();
    }

    private unsafe void SetDraft<T>(T record) where T : unmanaged, ILanes {
      uint index = World.IndexOf<T>();
      Lanes.Convert(&record, 1);
      tactus_set_record(Handle, index, (long*)&record, (uint)Lanes.Count<T>()).Check();
    }

    private Code Advance() {
      UpdateCount++;
      return tactus_update(Handle, Now);
    }

    // Hands the program what an update brought, even if it then failed.
    private void Publish(Code code) {
      TactusException? failure = code == Code.Ok ? null : TactusException.Last(code);
      news.Collect(this);
      if (mode == ClientMode.Relay) Relay.Collect();
      if (awaited.Count > 0) CompleteAwaited();
      if (failure == null) return;
      if (handle != 0 && Status.State == ClientState.Ended) FailAwaited(failure);
      throw failure;
    }

    // What awaits a task runs inside these two, and can use the client. So each works from a copy.
    private void CompleteAwaited() {
      if (Outcomes.Count == 0) return;
      foreach (Outcome outcome in Outcomes.ToArray()) {
        if (awaited.Remove(outcome.Sequence, out var waiter)) waiter.SetResult(outcome);
      }
    }

    private void FailAwaited(Exception reason) {
      var waiters = new List<TaskCompletionSource<Outcome>>(awaited.Values);
      awaited.Clear();
      foreach (var waiter in waiters) waiter.SetException(reason);
    }
  }
}
