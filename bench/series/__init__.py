"""The programs behind bench/forecasts.py."""
