# A real forge, Git and OpenTofu, for the tests of pull requests and of infrastructure runs.
command -v git >/dev/null || apt_install git
conda_install delivery gitea gitea opentofu
export PATH="$PATH:$TOOLS/delivery/bin"
