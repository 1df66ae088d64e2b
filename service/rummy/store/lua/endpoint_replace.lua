#!lua
-- Changes a webhook's endpoint, unless it has been deleted.
--
-- KEYS  the app's endpoints
-- ARGV  id, record
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
