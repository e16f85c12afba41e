name: release

on:
  release:
    types: [published]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  image:
    name: Build, try and push the image
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read # check out the tag
      packages: write # push the image
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build
        run: docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --tag cco .
      - name: Check that it passes one change and refuses another
        run: docker run --rm --interactive --network none --entrypoint sh cco <.github/smoke-test.sh
      - name: Push
        env:
          TOKEN: ${{ github.token }}
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
        run: |
          registry=${REGISTRY:?Set the repository variable IMAGE_REGISTRY to the host of the GitHub container registry}
          image="$registry/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME//[^A-Za-z0-9_.-]/-}"
          printf %s "$TOKEN" | docker login "$registry" --username "$GITHUB_ACTOR" --password-stdin
          docker tag cco "$image"
          docker push "$image"
