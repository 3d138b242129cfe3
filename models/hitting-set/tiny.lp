\ hitting-set. A relaxation: it has only the rows that the search needed.
\ goal_objective: objective
\ v_show_0: show state 2
\ v_show_1: show state 3
\ v_show_2: show state 4
\ v_show_3: show state 5
\ v_show_4: show state 6
\ c_l_cover_0_: rule out wrong weight 0
\ c_l_cover_1_: rule out wrong weight 1
\ c_l_cover_2_: rule out wrong weight 2
\* Source Pyomo model name=tower-6-hitting-set *\

min 
goal_objective:
+1.0 v_show_0
+1.0 v_show_1
+1.0 v_show_2
+1.0 v_show_3
+1.0 v_show_4

s.t.

c_l_cover_0_:
+1 v_show_0
+1 v_show_2
+1 v_show_4
>= 1

c_l_cover_1_:
+1 v_show_1
+1 v_show_2
+1 v_show_3
+1 v_show_4
>= 1

c_l_cover_2_:
+1 v_show_1
+1 v_show_3
+1 v_show_4
>= 1

bounds
   0 <= v_show_0 <= 1
   0 <= v_show_1 <= 1
   0 <= v_show_2 <= 1
   0 <= v_show_3 <= 1
   0 <= v_show_4 <= 1
binary
  v_show_0
  v_show_1
  v_show_2
  v_show_3
  v_show_4
end
