"""What a person sees: reports and progress bars."""
