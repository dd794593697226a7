"""The model server of `clozebot backend`: an HTTP gateway in front of replicas on Ray Serve."""
