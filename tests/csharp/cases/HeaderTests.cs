using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Tactus.Tests {
  /// <summary>The binding's copy of tactus.h is the same as the header.</summary>
  internal static class HeaderTests {
    private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly Assembly Binding = typeof(Client).Assembly;
    private static readonly Type Native = Binding.GetType("Tactus.Native")!;
    private static readonly string Header =
        Regex.Replace(File.ReadAllText("clients/c/include/tactus.h"), @"/\*.*?\*/", "", RegexOptions.Singleline);

    [Test]
    public static void StructsHaveTheCompilersSizesAndOffsets() {
      var lines = new List<string>();
      foreach (Type type in Structs()) {
        string name = "tactus_" + Snake(type.Name);
        lines.Add($"{name} - 0 {Marshal.SizeOf(type)}");
        lines.AddRange(type.GetFields(Instance).Select(field =>
            $"{name} {NameOf(field)} {Marshal.OffsetOf(type, field.Name)} {SizeOf(field.FieldType)}"));
      }
      ExpectSame(lines, Server.Run("", "tests/csharp/layout").Split('\n'));
    }

    [Test]
    public static void FieldsHaveTheHeadersTypes() => ExpectSame(
        Structs().SelectMany(type => type.GetFields(Instance).Select(field =>
            $"tactus_{Snake(type.Name)} {NameOf(field)} {Spell(ItemOf(field))}")),
        Regex.Matches(Header, @"struct (\w+) \{([^}]*)\}").SelectMany(type =>
            Regex.Matches(type.Groups[2].Value, @"([\w* ]+) (\w+)(\[\d+\])?;").Select(field =>
                $"{type.Groups[1]} {field.Groups[2]} {Plain(field.Groups[1].Value)}")));

    [Test]
    public static void FunctionsHaveTheHeadersSignatures() => ExpectSame(
        Imports().Select(method =>
            $"{Spell(method.ReturnType)} {method.Name} " +
            string.Join(",", method.GetParameters().Select(p => Spell(p.ParameterType)))),
        Regex.Matches(Header, @"\nTACTUS_API ([\w* ]+) (\w+)\(([^)]*)\)").Select(function => {
          var parameters =
              Regex.Matches(function.Groups[3].Value, @"([\w* ]+) \w+").Select(p => Plain(p.Groups[1].Value));
          return $"{Plain(function.Groups[1].Value)} {function.Groups[2]} {string.Join(",", parameters)}";
        }));

    [Test]
    public static void TheLibraryExportsEveryFunction() {
      foreach (MethodInfo method in Imports()) Marshal.Prelink(method);
      Expect.True(Imports().Any());
    }

    [Test]
    public static void ConstantsHaveTheHeadersValues() {
      var prefixes = new Dictionary<Type, string> {
        [typeof(Code)] = "",
        [typeof(AppearanceReason)] = "",
        [typeof(FieldKind)] = "kind_",
        [typeof(RecordRole)] = "role_",
        [typeof(ClientMode)] = "mode_",
        [typeof(ClientState)] = "state_",
        [typeof(EventStatus)] = "event_",
        [typeof(Domain)] = "domain_",
        [typeof(MarkerKind)] = "marker_",
        [typeof(MarkerPhase)] = "marker_",
        [typeof(SocketActionKind)] = "socket_",
        [Native.GetNestedType("Option")!] = "option_",
      };
      ExpectSame(
          prefixes.SelectMany(entry => Enum.GetValues(entry.Key).Cast<object>()
                  .Select(value => $"{entry.Value}{Snake(value.ToString()!)} {(int)value}"))
              .Append($"own_player {Native.GetField("OwnPlayer")!.GetValue(null)}"),
          Regex.Matches(Header, @"TACTUS_(\w+) (?:= |\()(-?\d+)")
              .Select(constant => $"{constant.Groups[1].Value.ToLowerInvariant()} {constant.Groups[2]}"));
    }

    [Test]
    public static void TheGeneratorKnowsTheBindingsTypeNames() {
      string list = Regex.Match(File.ReadAllText("clients/csharp/generator/names.cc"), @"ForTypes[^=]*=([^;]*)").Value;
      ExpectSame(Binding.GetExportedTypes().Where(type => type.Namespace == "Tactus").Select(type => type.Name),
          Regex.Matches(list, "\"(\\w+)\"").Select(name => name.Groups[1].Value));
    }

    private static IEnumerable<Type> Structs() => Native.GetNestedTypes().Where(type => !type.IsEnum)
        .Append(typeof(Stats));

    private static IEnumerable<MethodInfo> Imports() => Native.GetMethods(BindingFlags.Public | BindingFlags.Static);

    private static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    // A property's own field is "<Name>k__BackingField".
    private static string NameOf(FieldInfo field) => Snake(Regex.Match(field.Name, @"\w+").Value);

    // An array's size is checked with the offsets.
    private static Type ItemOf(FieldInfo field) =>
        field.GetCustomAttribute<FixedBufferAttribute>()?.ElementType ?? field.FieldType;

    private static int SizeOf(Type type) =>
        type.IsPointer ? IntPtr.Size : Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    // In C. What would need marshalling, such as a bool or a string, comes out as no type that the header has.
    private static string Spell(Type type) =>
        type.IsPointer ? Spell(type.GetElementType()!) + "*"
        : type.IsEnum ? Spell(Enum.GetUnderlyingType(type))
        : type == typeof(Entity) ? "uint64_t"
        : type.Name switch {
          "Byte" => "uint8_t",
          "Single" => "float",
          "Double" => "double",
          _ when type.IsPrimitive => type.Name.ToLowerInvariant() + "_t",
          _ => "tactus_" + Snake(type.Name),
        };

    // A type of the header with no `const` and no typedef.
    private static string Plain(string type) {
      type = Regex.Replace(type, @"\bconst\b|\s", "");
      foreach (Match alias in Regex.Matches(Header, @"typedef (\w+_t) (\w+);")) {
        type = Regex.Replace(type, $@"\b{alias.Groups[2]}\b", alias.Groups[1].Value);
      }
      return Regex.Replace(type, @"\b(char|void)\b", "uint8_t");
    }

    private static void ExpectSame(IEnumerable<string> binding, IEnumerable<string> header) {
      Expect.True(header.Any(), "nothing was parsed");
      Expect.Items(binding.Except(header), header.Except(binding));
    }
  }
}
