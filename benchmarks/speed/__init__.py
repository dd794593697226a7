"""Times every feature through every interface that offers it. Run it as `python -m benchmarks.speed`."""
