"""The rules of proof. With `language`, it is all that can prove something false."""
