"""What every command shares: its errors, exit codes and progress."""
