"""What the model can call, each with a class and a risk."""
