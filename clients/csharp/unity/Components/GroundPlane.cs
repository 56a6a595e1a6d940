#nullable enable
using UnityEngine;

namespace Tactus.Unity {
  /// <summary>Where Tactus's x and y lie in Unity. Tactus is right-handed with z up, and Unity left-handed.</summary>
  public enum GroundPlane {
    /// <summary>For 3D. Tactus's z is Unity's y, and a prefab faces along its z.</summary>
    XZ = 0,
    /// <summary>For 2D. Tactus's z points at the camera, and a prefab faces along its x.</summary>
    XY = 1,
  }

  /// <summary>Converts between the two, without mirroring the world.</summary>
  public static class GroundPlanes {
    public static Vector3 ToUnity(this GroundPlane plane, float x, float y, float z) =>
        plane == GroundPlane.XZ ? new Vector3(x, z, y) : new Vector3(x, y, -z);

    public static Vector3 ToUnity(this GroundPlane plane, Vec3 point) =>
        plane.ToUnity(point.X.ToSingle(), point.Y.ToSingle(), point.Z.ToSingle());

    public static Vec3 FromUnity(this GroundPlane plane, Vector3 point) =>
        plane == GroundPlane.XZ ? new Vec3(point.x, point.z, point.y) : new Vec3(point.x, point.y, -point.z);

    /// <summary>Turns a prefab to face an angle, which runs anticlockwise from Tactus's x.</summary>
    public static Quaternion ToRotation(this GroundPlane plane, float degrees) =>
        plane == GroundPlane.XZ ? Quaternion.Euler(0, 90 - degrees, 0) : Quaternion.Euler(0, 0, degrees);
  }
}
