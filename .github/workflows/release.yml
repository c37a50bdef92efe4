# Both registries must list this file, and the environment `release`, as a trusted publisher.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 24

      - name: Check the tag against package.json
        run: |
          version=$(node -p 'require("./package.json").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json says $version."
            exit 1
          fi

      - name: Build the wheel, the sdist and the npm tarball
        run: |
          python -m pip install build
          python -m build --outdir dist/python
          mkdir dist/npm
          npm pack --pack-destination dist/npm

      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error

  # One job for each destination, so that a failed one can be run again alone.
  pypi:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: python

  npm:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - uses: actions/setup-node@v5
        with:
          node-version: 24 # its npm is new enough for trusted publishing
      - run: npm publish ./npm/*.tgz --tag "$CHANNEL"
        env:
          CHANNEL: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}

  github:
    needs: [pypi, npm]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: >-
          gh release create "$GITHUB_REF_NAME" npm/*.tgz
          --verify-tag --generate-notes --prerelease="$PRERELEASE"
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
