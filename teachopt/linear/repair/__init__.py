"""Making a policy realizable: setting states aside, or breaking ties."""
