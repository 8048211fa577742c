name: skillctl
description: Install skillctl, restore the locked skills, verify them and audit them
inputs:
  version:
    description: The release to install, such as 1.0.0. By default, the tag that this action is used at.
    default: ""
  sha256:
    description: The checksum that this runner's archive must have. By default, the one in the release's checksums.txt.
    default: ""
  releases:
    description: The address below which each release has a folder, named after its tag.
    default: https://github.com/skillctl/skillctl/releases/download
  working-directory:
    description: The project's folder.
    default: .
  token:
    description: A GitHub token that can read the skills' repositories.
    default: ${{ github.token }}
  check:
    description: With false, only install skillctl.
    default: "true"
runs:
  using: composite
  steps:
    - name: Install skillctl
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        ACTION_REF: ${{ github.action_ref }}
        SHA256: ${{ inputs.sha256 }}
        RELEASES: ${{ inputs.releases }}
      run: |
        fail() { echo "::error::$1"; exit 1; }
        version=${VERSION:-$ACTION_REF}
        version=${version#v}
        [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] ||
          fail "The action is not used at a release's tag. Set its input version, as in 1.0.0."
        case $RUNNER_OS in
          Linux) system=linux kind=tar.gz ;;
          macOS) system=darwin kind=tar.gz ;;
          Windows) system=windows kind=zip ;;
          *) fail "skillctl has no release for $RUNNER_OS." ;;
        esac
        case $RUNNER_ARCH in
          X64) processor=amd64 ;;
          ARM64) processor=arm64 ;;
          *) fail "skillctl has no release for $RUNNER_ARCH." ;;
        esac
        archive=skillctl_${version}_${system}_$processor.$kind
        folder=$RUNNER_TEMP/skillctl-$version
        mkdir -p "$folder"
        cd "$folder"
        download() {
          curl --fail --silent --show-error --location --retry 3 --output "$1" "$RELEASES/v$version/$1" ||
            fail "Cannot download $1. Check the inputs version and releases."
        }
        download "$archive"
        wanted=$SHA256
        if [ -z "$wanted" ]; then
          download checksums.txt
          wanted=$(awk -v name="$archive" '$2 == name { print $1 }' checksums.txt)
        fi
        if command -v sha256sum >/dev/null; then found=$(sha256sum <"$archive"); else found=$(shasum -a 256 <"$archive"); fi
        [ "${found%% *}" = "$wanted" ] || fail "$archive has the checksum ${found%% *}, not ${wanted:-one that checksums.txt lists}."
        if [ "$kind" = zip ]; then unzip -oq "$archive" skillctl.exe; else tar -xzf "$archive" skillctl; fi
        echo "$folder" >>"$GITHUB_PATH"
    - name: Keep downloads between runs
      if: inputs.check != 'false'
      uses: actions/cache@v4
      with:
        path: ~/.skillctl/cache
        key: skillctl-${{ hashFiles('**/skillctl.lock') }}
    - name: Restore, verify and audit the skills
      if: inputs.check != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        if [ ! -f skillctl.yaml ]; then
          echo "::error::There is no skillctl.yaml here. Check the repository out first, or set the input working-directory."
          exit 1
        fi
        skillctl install --frozen
        skillctl verify
        skillctl audit --format github
