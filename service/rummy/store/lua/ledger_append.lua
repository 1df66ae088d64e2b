#!lua flags=allow-oom
-- Writes a ledger's new head and the fields that it vouches for, if the head is still as the writer saw it.
-- It runs even at maxmemory, since archiving needs it to free memory.
--
-- KEYS  ledger
-- ARGV  head as seen, channel, notice, then each field and its value
-- Returns 1 if it wrote.
if (redis.call('HGET', KEYS[1], 'head') or '') ~= ARGV[1] then return 0 end
for at = 4, #ARGV, 2 do
  redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1])
end
redis.call('PUBLISH', ARGV[2], ARGV[3])
return 1
