"""Write, audit, publish: from a build's artifacts to the database and what is read from it."""
