#nullable enable
using System.Runtime.InteropServices;

namespace Tactus {
  /// <summary>
  /// tactus.h, line for line. Only numbers and pointers cross, and nothing calls back, so no runtime has to
  /// marshal or generate anything.
  /// </summary>
  internal static unsafe class Native {
#if UNITY_IOS && !UNITY_EDITOR
    // iOS links the library into the program.
    private const string Library = "__Internal";
#else
    private const string Library = "tactus";
#endif
    private const CallingConvention Cdecl = CallingConvention.Cdecl;

    public const long OwnPlayer = -1;

    public enum Option {
      World = 0,
      Token = 1,
      ResumeToken = 2,
      TlsAuthorities = 3,
      Game = 4,
      Mode = 100,
      Player = 101,
      Team = 102,
      TimeoutMs = 103,
      ReconnectMs = 104,
      AllowPlainTextToken = 105,
      MaxSnapshotBytes = 106,
      MaxRollback = 107,
      InputDelay = 108,
      Predict = 109,
      Paced = 110,
      HiddenAppearances = 111,
      Datagrams = 112,
      MaxExtrapolationMs = 200,
      MaxPredictionMs = 201,
      SmoothingMs = 202,
      SnapDistance = 203,
      TeleportSpeed = 204,
      TeleportDistance = 205,
      MaxInputDelayMs = 206,
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Field {
      public byte* Name;
      public Type* Type;
      public uint FirstLane;
      public int Required;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Type {
      public FieldKind Kind;
      public uint LaneCount;
      public uint Size;
      public byte* Name;
      public Type* Element;
      public Field* Fields;
      public uint FieldCount;
      public byte** EnumNames;
      public uint EnumCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Record {
      public byte* Name;
      public byte* FullName;
      public Type* Type;
      public long* Defaults;
      public RecordRole Role;
      public int Enableable;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Schema {
      public ulong Fingerprint;
      public byte* Game;
      public uint Version;
      public Record* Records;
      public uint RecordCount;
      public int Input;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Status {
      public long Player;
      public long Epoch;
      public ClientState State;
      public int TickRate;
      public int WantsToken;
      public Code Code;
      public byte* Message;
      public byte* ResumeToken;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Event {
      public ulong Id;
      public long Tick;
      public long Player;
      public EventStatus Status;
      public int IsNew;
      public int Record;
      public uint LaneCount;
      public long* Lanes;
      public byte* Type;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Appearance {
      public Entity Entity;
      public Entity Other;
      public AppearanceReason Reason;
      public int Entered;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct News {
      public Event* Events;
      public uint EventCount;
      public Appearance* Appearances;
      public uint AppearanceCount;
      public byte** Desyncs;
      public uint DesyncCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Outcome {
      public ulong Sequence;
      public Code Code;
      public byte* Message;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Prototype {
      public ulong Hash;
      public byte* Id;
      public int Record;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Table {
      public uint Group;
      public uint Size;
      public Domain Domain;
      public byte* Prototype;
      public uint* Records;
      public uint RecordCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct World {
      public double Tick;
      public long Frame;
      public long FirstTick;
      public long LastTick;
      public int TickRate;
      public int Dimensions;
      public int Paused;
      public uint ContentVersion;
      public Schema* Schema;
      public Table* Tables;
      public uint TableCount;
      public Prototype* Prototypes;
      public uint PrototypeCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct EntityInfo {
      public long Owner;
      public int Table;
      public uint Row;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Camera {
      public fixed float Position[3];
      public fixed float Up[3];
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Marker {
      public long Player;
      public Entity Target;
      public MarkerKind Kind;
      public MarkerPhase Phase;
      public float Progress;
      public float Size;
      public fixed float Position[3];
      public byte* Image;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct RelayInput {
      public long Player;
      public int Substituted;
      public uint Size;
      public byte* Data;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct RelayTick {
      public long Tick;
      public RelayInput* Inputs;
      public uint InputCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct RelayDesync {
      public long Tick;
      public ulong Own;
      public ulong Majority;
      public int HasMajority;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct RelayNews {
      public long StateTick;
      public byte* State;
      public uint StateSize;
      public RelayTick* Ticks;
      public uint TickCount;
      public int WantsState;
      public RelayDesync* Desyncs;
      public uint DesyncCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct SocketAction {
      public double WaitMs;
      public SocketActionKind Kind;
      public int TokenWasRefused;
      public byte* Url;
      public byte* Token;
      public byte* Bytes;
      public uint Size;
    }

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern byte* tactus_error_message();
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern double tactus_now_ms();
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_games(Schema** games, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_create(uint* client);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_destroy(uint client);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_option_text(uint client, Option option, byte* value);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_option_integer(uint client, Option option, long value);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_option_number(uint client, Option option, double value);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_add_server(uint client, byte* address, byte* url);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_connect(uint client, byte* url);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_connect_hosted(uint client, byte* url);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_open_save(uint client, byte* bytes, uint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_open_replay(uint client, byte* bytes, uint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_open_snapshot(uint client, byte* schema, uint schemaSize,
        byte* packed, uint packedSize);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_update(uint client, double nowMs);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_keep_alive(uint client, double nowMs);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_leave(uint client);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_status(uint client, Status* status);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_stats(uint client, Stats* stats);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_limits(uint client, byte** bytes, uint* size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_news(uint client, News* news);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_event_number(uint client, uint index, byte* path, double* value);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_event_text(uint client, uint index, byte* path, byte** text);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_take_outcome(uint client, Outcome* outcome);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_world(uint client, World* world);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_select(uint client, byte* components, uint* group);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_read_entities(uint client, uint group, Entity* entities,
        uint capacity, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_read_floats(uint client, uint group, byte* path, float* numbers,
        uint capacity, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_read_doubles(uint client, uint group, byte* path, double* numbers,
        uint capacity, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_read_records(uint client, uint group, uint record, long* lanes,
        uint capacity, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_record(uint client, Entity entity, uint record, long* lanes,
        uint capacity, uint* count, int* enabled);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_prototype_record(uint client, byte* prototype, uint record,
        long* lanes, uint capacity, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_find_entity(uint client, Entity entity, EntityInfo* info);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_number(uint client, Entity entity, byte* path, double* value);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_text(uint client, Entity entity, byte* path, byte** text);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_hash(uint client, ulong* hash, long* tick);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_number(uint client, byte* path, double value);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_text(uint client, byte* path, byte* text);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_defaults(uint client, byte* path);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_record(uint client, uint record, long* lanes, uint count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_send_input(uint client, long player);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_send_command(uint client, long player, byte* command, ulong* sequence);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_view(uint client, double x, double y, double z, Entity follow,
        double radius);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_marker(uint client, MarkerKind kind, Entity target,
        int skipAnimation, ulong* sequence);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_read_shapes(uint client, uint group, ulong* keys, uint capacity, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_get_shape(uint client, Entity entity, double** numbers, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_find_contacts(uint client, double minX, double minY, double maxX, double maxY,
        double** numbers, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_find_markers(uint client, Camera* camera, Marker** markers, uint* count);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_add_player(uint client, long player, long team);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_remove_player(uint client, long player);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_set_speed(uint client, double speed);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_step(uint client, uint ticks);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_seek(uint client, long tick);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_save(uint client, byte** bytes, uint* size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_relay_get_news(uint client, RelayNews* news);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_relay_send_input(uint client, byte* bytes, uint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_relay_get_input(uint client, long tick, byte** bytes, uint* size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_relay_send_checksum(uint client, long tick, ulong checksum);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_relay_upload_state(uint client, long tick, byte* bytes, uint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_socket_next(uint client, double nowMs, int canSend,
        SocketAction* action);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_socket_receive(uint client, double nowMs, byte* bytes, uint size);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_socket_receive_text(uint client, double nowMs, byte* text);
    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Code tactus_socket_end(uint client, double nowMs, Code code, byte* message);
  }
}
