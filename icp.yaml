canisters:
  - name: notify
    build:
      steps:
        - type: script
          command: scripts/build
        - type: pre-built
          path: dist/notify.wasm.gz
