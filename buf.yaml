version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
    - FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED
  # Users never see the broker's messages, so a field of those may go.
  ignore_only:
    FIELD_NO_DELETE:
      - proto/nqueens/cluster
  # The recorded releases have none, and the `M` options that their Go users had to give overrule it.
  except:
    - FILE_SAME_GO_PACKAGE
