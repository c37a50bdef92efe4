- insert:
    - id: session-bridge
      name: dsh-session-bridge
