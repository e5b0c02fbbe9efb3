"""The small languages in Argo CD's fields, read as the Go libraries behind them do."""
