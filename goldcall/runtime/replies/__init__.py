"""Find the words and the calls in a model's reply, whatever form it has."""
