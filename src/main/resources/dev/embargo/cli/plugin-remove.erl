% Removes from Node the messages in Moved, a list of {Due, Ids}. Their rows in the index stay, since
% a message that arrives meanwhile may need one; the plugin removes each at its time.
Remove = fun() ->
  Table = list_to_atom("rabbit_delayed_message" ++ atom_to_list(node())),
  Index = list_to_atom(atom_to_list(Table) ++ "_index"),
  % Stepping from a number, which sorts before every exchange. A match would scan the whole index.
  KeysAt = fun From(Due, Previous) ->
    case ets:next(Index, Previous) of
      {delay_key, Due, _} = Next -> [Next | From(Due, Next)];
      _ -> []
    end
  end,
  Removed = [mnesia:dirty_delete_object(Table, Entry)
    || {Due, Ids} <- Moved,
       Key <- KeysAt(Due, {delay_key, Due, 0}),
       {delay_entry, _, _, Ref} = Entry <- ets:lookup(Table, Key),
       lists:member(base64:encode_to_string(erlang:md5(term_to_binary(Ref, [{minor_version, 2}]))), Ids)],
  ok = mnesia:sync_log(),
  length(Removed)
end,
io:format("removed ~b~ndone~n", [erpc:call(Node, Remove)]).
