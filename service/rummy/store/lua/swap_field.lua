#!lua flags=allow-oom
-- Changes a field of a hash, unless it has been changed or deleted since it was read.
--
-- KEYS  the hash
-- ARGV  the field, its value as seen, its new value
-- Returns 1 if it wrote.
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
