#!lua
-- Moves a damaged log and its head out of the way, unless the head has changed. Nothing is deleted.
--
-- KEYS  log, head, their new names
-- ARGV  head as seen, "?" if it was not a string
-- Returns 1 if they were moved.
local head = redis.pcall('GET', KEYS[2]) or ''
if (type(head) == 'string' and head or '?') ~= ARGV[1] or redis.call('EXISTS', KEYS[3], KEYS[4]) > 0 then return 0 end
for i = 1, 2 do
  if redis.call('EXISTS', KEYS[i]) == 1 then redis.call('RENAME', KEYS[i], KEYS[i + 2]) end
end
return 1
