#!lua
-- Checks that this server has an event, and writes something so that a WAIT on the same connection covers it.
--
-- KEYS  log, the shard's counter
-- ARGV  seq, hash
-- Returns 1 if the event is there.
local entry = redis.call('XRANGE', KEYS[1], ARGV[1], ARGV[1])[1]
redis.call('INCR', KEYS[2])
return entry and entry[2][2]:sub(1, 32) == ARGV[2] and 1 or 0
