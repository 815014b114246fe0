"""What a statement is made of, and what it means. With `kernel`, it is all that can prove something false."""
