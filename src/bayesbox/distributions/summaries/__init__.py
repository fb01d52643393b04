"""What can be asked of any distribution, answered from its atoms and pieces."""
