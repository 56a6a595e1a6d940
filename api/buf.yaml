version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # Google's AIPs have standard methods return the resource itself, or google.protobuf.Empty.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
