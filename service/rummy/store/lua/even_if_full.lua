#!lua flags=allow-oom
-- Runs one small write that matters most when Redis is at its maxmemory.
--
-- KEYS  the key
-- ARGV  the command, then its arguments after the key
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
