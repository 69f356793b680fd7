% Removes from Node the messages in Moved, which is Base64 of a due time and an id for each.
Table = list_to_atom("rabbit_delayed_message" ++ atom_to_list(Node)),
Index = list_to_atom(atom_to_list(Table) ++ "_index"),
Ids = maps:from_list([{{Due, Id}, true} || <<Due:64, Id:16/binary>> <= base64:decode(Moved)]),
% Steps through the index, since a match would scan all of it.
KeysAfter = fun From({delay_key, Due, _} = Previous) ->
  case ets:next(Index, Previous) of
    {delay_key, Due, _} = Key -> [Key | From(Key)];
    _ -> []
  end
end,
% Mnesia scans the whole table to delete one object, so a key is deleted whole where it can be.
RemoveUnder = fun({delay_key, Due, _} = Key) ->
  All = ets:lookup(Table, Key),
  Held = [Entry || {delay_entry, _, _, Ref} = Entry <- All,
    is_map_key({Due, erlang:md5(term_to_binary(Ref, [{minor_version, 2}]))}, Ids)],
  case length(Held) =:= length(All) of
    true ->
      mnesia:dirty_delete(Table, Key),
      % Older plugins never get past a row of the index that has no message.
      mnesia:dirty_delete(Index, Key);
    false -> [mnesia:dirty_delete_object(Table, Entry) || Entry <- Held]
  end,
  length(Held)
end,
% In the plugin's own process, so that no message arrives under a key between the look and the delete.
Remove = fun(Times) ->
  Caller = self(),
  sys:replace_state(rabbit_delayed_message, fun(State) ->
    % A number sorts before every exchange.
    Caller ! {removed, lists:sum([RemoveUnder(Key) || Due <- Times, Key <- KeysAfter({delay_key, Due, 0})])},
    State
  end, infinity),
  receive {removed, Count} -> Count end
end,
% Each call waits its turn behind the publishers, and holds them up while it runs.
Batches = fun
  Split(Times) when length(Times) > 500 -> {First, Rest} = lists:split(500, Times), [First | Split(Rest)];
  Split(Times) -> [Times]
end,
Removed = lists:sum(erpc:call(Node, lists, map, [Remove, Batches(lists:usort([Due || {Due, _} <- maps:keys(Ids)]))])),
ok = erpc:call(Node, mnesia, sync_log, []),
io:format("removed ~b~ndone~n", [Removed]).
