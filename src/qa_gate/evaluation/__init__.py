"""Measures, the backtest, cross-validation and significance tests."""
