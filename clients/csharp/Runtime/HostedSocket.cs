#nullable enable
using System;
using static Tactus.Native;

namespace Tactus {
  /// <summary>
  /// The client's end of a socket that the program has. After each call that can give the client something to
  /// send, and again after <see cref="SocketAction.WaitMs"/>, call <see cref="Next"/> until it says to wait.
  /// </summary>
  public sealed unsafe class HostedSocket {
    private readonly Client client;
    private readonly Batch<byte> message = new();

    internal HostedSocket(Client client) => this.client = client;

    /// <summary>`canSend` is false until the stream is open, and while it has too much on its way.</summary>
    public SocketAction Next(bool canSend) {
      Native.SocketAction action;
      tactus_socket_next(client.Handle, client.Now, canSend ? 1 : 0, &action).Check();
      message.Clear();
      return new SocketAction(action, message.Append(new ReadOnlySpan<byte>(action.Bytes, (int)action.Size)));
    }

    /// <summary>A whole binary message has come.</summary>
    public void Receive(ReadOnlySpan<byte> bytes) {
      fixed (byte* data = bytes) tactus_socket_receive(client.Handle, client.Now, data, (uint)bytes.Length).Check();
    }

    /// <summary>A WebSocket's text message has come, which ends the stream.</summary>
    public void ReceiveText(string text) {
      double now = client.Now;
      fixed (byte* data = Utf8.Encode(text)) tactus_socket_receive_text(client.Handle, now, data).Check();
    }

    /// <summary>The stream has ended in any other way, or did not open.</summary>
    public void End(string reason, Code code = Code.Unavailable) {
      double now = client.Now;
      fixed (byte* text = Utf8.Encode(reason)) tactus_socket_end(client.Handle, now, code, text).Check();
    }
  }

  public enum SocketActionKind {
    Wait = 0,
    /// <summary>Open a stream to the URL, with the token. No other is open.</summary>
    Open = 1,
    /// <summary>Send the bytes as one message.</summary>
    Send = 2,
    /// <summary>Close it so that the seat is given up: a WebSocket with the code 1000.</summary>
    Leave = 3,
    /// <summary>Close it in any other way, and pass on nothing more of it.</summary>
    Abandon = 4,
  }

  public readonly struct SocketAction {
    internal unsafe SocketAction(in Native.SocketAction action, ReadOnlyMemory<byte> bytes) {
      bool opens = action.Kind == SocketActionKind.Open;
      Kind = action.Kind;
      WaitMs = action.WaitMs;
      Url = opens ? Utf8.Decode(action.Url) : "";
      Token = opens ? Utf8.Decode(action.Token) : "";
      TokenWasRefused = action.TokenWasRefused != 0;
      Bytes = bytes;
    }

    public SocketActionKind Kind { get; }
    public double WaitMs { get; }
    /// <summary>Of the WebSocket.</summary>
    public string Url { get; }
    public string Token { get; }
    /// <summary>The server refused the last token. The program can open this stream with a newer one.</summary>
    public bool TokenWasRefused { get; }
    /// <summary>They are overwritten by the next action.</summary>
    public ReadOnlyMemory<byte> Bytes { get; }
  }
}
