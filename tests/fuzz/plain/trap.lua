-- Raises a trap: a table, so that it cannot be mistaken for an error in the oracle itself.
return function(kind) error({ trap = kind }) end
