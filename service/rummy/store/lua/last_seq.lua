#!lua flags=no-writes
-- The highest seq that a log has ever held, even if that entry has since been deleted.
--
-- KEYS  log
local info = redis.pcall('XINFO', 'STREAM', KEYS[1])
for i = 1, #info, 2 do
  if info[i] == 'last-generated-id' then return tonumber(info[i + 1]:match('%d+')) end
end
return 0
