#nullable enable
using System;
using static Tactus.Native;

namespace Tactus {
  /// <summary>
  /// A relay world, whose rules run in the program. After each update, act on <see cref="StateTick"/>,
  /// <see cref="Ticks"/> and <see cref="WantsState"/>, in that order. The next update overwrites their bytes.
  /// </summary>
  public sealed unsafe class Relay {
    private readonly Client client;
    private readonly Batch<byte> bytes = new();
    private readonly Batch<RelayInput> inputs = new();
    private readonly Batch<RelayTick> ticks = new();
    private readonly Batch<RelayDesync> desyncs = new();

    internal Relay(Client client) => this.client = client;

    /// <summary>Unless it is null, load <see cref="State"/>, which is of this tick.</summary>
    public long? StateTick { get; private set; }
    /// <summary>No bytes at tick 0 stand for the game's own start.</summary>
    public ReadOnlyMemory<byte> State { get; private set; }
    /// <summary>Run these.</summary>
    public ArraySegment<RelayTick> Ticks => ticks.Items;
    /// <summary>Upload the state after the last tick that has run.</summary>
    public bool WantsState { get; private set; }
    public ArraySegment<RelayDesync> Desyncs => desyncs.Items;

    /// <summary>Up to 1,024 bytes. It stands from the next update until another replaces it.</summary>
    public void SendInput(ReadOnlySpan<byte> input) {
      fixed (byte* data = input) tactus_relay_send_input(client.Handle, data, (uint)input.Length).Check();
    }

    /// <summary>The player's own input for a tick that is not confirmed yet.</summary>
    public ReadOnlyMemory<byte> GetInput(long tick) {
      byte* data;
      uint size;
      tactus_relay_get_input(client.Handle, tick, &data, &size).Check();
      return Copy(data, size);
    }

    public void SendChecksum(long tick, ulong checksum) =>
        tactus_relay_send_checksum(client.Handle, tick, checksum).Check();

    public void UploadState(long tick, ReadOnlySpan<byte> state) {
      fixed (byte* data = state) tactus_relay_upload_state(client.Handle, tick, data, (uint)state.Length).Check();
    }

    internal void Collect() {
      bytes.Clear();
      inputs.Clear();
      ticks.Clear();
      desyncs.Clear();
      RelayNews news;
      // There is none before the first state.
      if (tactus_relay_get_news(client.Handle, &news) != Code.Ok) news = new RelayNews { StateTick = -1 };
      StateTick = Optional.Of(news.StateTick);
      State = Copy(news.State, news.StateSize);
      WantsState = news.WantsState != 0;
      for (uint i = 0; i < news.TickCount; i++) ticks.Add(Copy(news.Ticks[i]));
      for (uint i = 0; i < news.DesyncCount; i++) desyncs.Add(new RelayDesync(news.Desyncs[i]));
    }

    private RelayTick Copy(in Native.RelayTick tick) {
      ArraySegment<RelayInput> copy = inputs.Extend((int)tick.InputCount);
      for (int i = 0; i < copy.Count; i++) {
        Native.RelayInput input = tick.Inputs[i];
        copy[i] = new RelayInput(input.Player, input.Substituted != 0, Copy(input.Data, input.Size));
      }
      return new RelayTick(tick.Tick, copy);
    }

    private ReadOnlyMemory<byte> Copy(byte* data, uint size) => bytes.Append(new ReadOnlySpan<byte>(data, (int)size));
  }

  public readonly struct RelayTick {
    internal RelayTick(long tick, ArraySegment<RelayInput> inputs) => (Tick, Inputs) = (tick, inputs);

    public long Tick { get; }
    /// <summary>One for each player who has a seat, in order of player.</summary>
    public ArraySegment<RelayInput> Inputs { get; }
  }

  public readonly struct RelayInput {
    internal RelayInput(long player, bool substituted, ReadOnlyMemory<byte> data) =>
        (Player, Substituted, Data) = (player, substituted, data);

    public long Player { get; }
    /// <summary>The player's own did not come in time, and this stands in for it.</summary>
    public bool Substituted { get; }
    public ReadOnlyMemory<byte> Data { get; }
  }

  /// <summary>A checksum that was not the majority's.</summary>
  public readonly struct RelayDesync {
    private readonly Native.RelayDesync source;

    internal RelayDesync(in Native.RelayDesync source) => this.source = source;

    public long Tick => source.Tick;
    public ulong Own => source.Own;
    /// <summary>If there was a majority, a state will follow.</summary>
    public ulong? Majority => source.HasMajority != 0 ? source.Majority : null;
  }
}
