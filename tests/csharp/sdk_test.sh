#!/usr/bin/env bash
# Uses the SDK's folders as a studio would, with the .NET SDK's own build, analyzers and formatter.
set -euo pipefail

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

dotnet=$(realpath "$DOTNET_PROGRAM")
export HOME=$TEST_TMPDIR DOTNET_ROOT=${dotnet%/*} PATH=${dotnet%/*}:$PATH
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 MSBUILDDISABLENODEREUSE=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false

sdk=$TEST_TMPDIR/sdk
mkdir -p "$sdk/linux-x86_64" "$sdk/game"
cp --recursive --dereference --no-preserve=mode tests/csharp/zoo_sdk_dotnet "$sdk/dotnet"
cp --recursive --dereference --no-preserve=mode tests/csharp/zoo_sdk_unity "$sdk/unity"
cp "$LIBRARY" "$sdk/linux-x86_64"
cp clients/csharp/.editorconfig "$sdk"
cp tests/csharp/cases/UnityEngine.cs "$sdk"/unity/Components/*.cs "$sdk/game"
cd "$sdk"

# Unity ignores a file of a package that has no .meta, and takes two with one GUID for the same asset.
while read -r asset; do
  [[ -f $asset.meta ]] || fail "$asset has no .meta"
done < <(find unity -mindepth 1 ! -name '*.meta')
[[ -z $(grep -rh --include='*.meta' '^guid: ' unity | sort | uniq -d) ]] || fail "two assets have one GUID"
grep -qx 'guid: 334ebce0cb8dcd6b460981b8d2202270' unity/Components/TactusRunner.cs.meta ||
  fail "the runner's GUID has changed, so every scene that has one would lose it"
grep -q 'Standalone: Linux64' unity/Plugins/linux-x86_64/libtactus.so.meta || fail "the plugin has no platform"
diff --recursive --exclude='*.meta' --exclude='*.asmdef' unity/Runtime dotnet/Runtime

echo '<configuration><packageSources><clear/></packageSources></configuration>' >nuget.config
cat >Directory.Build.props <<'END'
<Project>
  <PropertyGroup>
    <AnalysisLevel>latest-recommended</AnalysisLevel>
    <EnableNETAnalyzers>true</EnableNETAnalyzers>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  </PropertyGroup>
</Project>
END
cat >game/Game.csproj <<'END'
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <!-- It asks the Unity components for a method that Unity lacks. -->
    <NoWarn>CA1510</NoWarn>
  </PropertyGroup>
  <ItemGroup>
    <ProjectReference Include="../dotnet/Tactus.Client.csproj" />
  </ItemGroup>
</Project>
END
echo 'System.Console.WriteLine($"{Tactus.Schema.Games[0].Game} {new Tactus.Games.Zoo.Health().Max}");' >game/Main.cs

dotnet build --disable-build-servers game
[[ $(dotnet game/bin/Debug/net8.0/Game.dll) == "zoo 100" ]] || fail "the program did not find its native library"
dotnet format whitespace --folder --verify-no-changes --include dotnet/Runtime unity/Components
