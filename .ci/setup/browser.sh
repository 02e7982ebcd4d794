# Pages are tested in headless Chromium, with a real identity provider and a checker of accessibility.
apt_install chromium chromium-driver fonts-dejavu-core
command -v npm >/dev/null || apt_install npm
[ -d "$TOOLS/node/node_modules/standardwebhooks" ] ||
    npm install --silent --no-audit --no-fund --prefix "$TOOLS/node" oidc-provider@9 axe-core@4 standardwebhooks@1
export NODE_PATH="$TOOLS/node/node_modules"
