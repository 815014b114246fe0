"""The rules of inference. With `language`, it is all that can prove something false."""
