"""What every layer may use: errors, ids, chemistry, and how the process behaves."""
