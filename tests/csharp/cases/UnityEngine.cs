// Stand-ins for the little of Unity that the package uses, with the signatures of Unity's scripting reference.
#nullable disable
#pragma warning disable
using System;
using System.Collections.Generic;

namespace UnityEngine {
  public class Object {
    public bool IsDestroyed { get; private set; }

    public static T Instantiate<T>(T original, Transform parent) where T : Object =>
        new GameObject((original as GameObject).name + "(Clone)") { transform = { parent = parent } } as T;

    public static void Destroy(Object obj) => obj.IsDestroyed = true;

    // As in Unity, what has been destroyed equals null.
    public static bool operator ==(Object a, Object b) => ReferenceEquals(Alive(a), Alive(b));
    public static bool operator !=(Object a, Object b) => !(a == b);

    private static Object Alive(Object obj) => obj is { IsDestroyed: false } ? obj : null;
  }

  public sealed class GameObject : Object {
    private readonly Transform own = new Transform();

    public GameObject(string name) => this.name = name;

    public string name { get; }
    public Transform transform => IsDestroyed ? throw new InvalidOperationException("it has been destroyed") : own;
  }

  public sealed class Transform : Object {
    public Transform parent { get; set; }
    public Vector3 localPosition { get; set; }
    public Quaternion localRotation { get; set; }
  }

  public class MonoBehaviour : Object {
    public Transform transform { get; } = new Transform();
  }

  public struct Vector3 {
    public float x, y, z;

    public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
  }

  public struct Quaternion {
    public Vector3 eulerAngles;

    public static Quaternion Euler(float x, float y, float z) => new Quaternion { eulerAngles = new Vector3(x, y, z) };
  }

  public static class Debug {
    public static readonly List<Exception> Logged = new List<Exception>();

    public static void LogException(Exception exception, Object context) => Logged.Add(exception);
  }

  public sealed class DefaultExecutionOrder : Attribute {
    public DefaultExecutionOrder(int order) { }
  }

  public sealed class TooltipAttribute : Attribute {
    public TooltipAttribute(string tooltip) { }
  }

  public sealed class SerializeField : Attribute { }
}
