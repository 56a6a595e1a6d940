// What each generated struct is for, so that the compiler refuses, say, a component that is sent as a command.
#nullable enable
using Tactus.Generated;

namespace Tactus {
  /// <summary>A component or a buffer.</summary>
  public interface IEntityRecord : ILanes { }

  public interface IComponent : IEntityRecord { }

  /// <summary>An item of a buffer, which is a component with any number of items.</summary>
  public interface IBufferItem : IEntityRecord { }

  public interface ISingleton : ILanes { }

  public interface IInput : ILanes { }

  public interface ICommand : ILanes { }

  public interface IEvent : ILanes { }

  /// <summary>One of the game's own kinds of prototype.</summary>
  public interface IPrototype : ILanes { }
}
