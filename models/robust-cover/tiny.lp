\ robust-cover. The optimum is the cost of the best lesson.
\ goal_objective: objective
\ v_show_0: show '000'
\ v_show_1: show '001'
\ v_show_2: show '010'
\ v_show_3: show '011'
\ v_show_4: show '100'
\ v_show_5: show '101'
\ v_show_6: show '110'
\ v_show_7: show '111'
\ c_l_cover_1_: refute '001'
\ c_l_cover_2_: refute '010'
\ c_l_cover_3_: refute '011'
\ c_l_cover_4_: refute '100'
\ c_l_cover_5_: refute '101'
\ c_l_cover_6_: refute '110'
\ c_l_cover_7_: refute '111'
\* Source Pyomo model name=parities-3-robust-cover *\

min 
goal_objective:
+1.0 v_show_0
+1.0 v_show_1
+1.0 v_show_2
+1.0 v_show_3
+1.0 v_show_4
+1.0 v_show_5
+1.0 v_show_6
+1.0 v_show_7

s.t.

c_l_cover_1_:
+1 v_show_1
+1 v_show_3
+1 v_show_5
+1 v_show_7
>= 3.0

c_l_cover_2_:
+1 v_show_2
+1 v_show_3
+1 v_show_6
+1 v_show_7
>= 3.0

c_l_cover_3_:
+1 v_show_1
+1 v_show_2
+1 v_show_5
+1 v_show_6
>= 3.0

c_l_cover_4_:
+1 v_show_4
+1 v_show_5
+1 v_show_6
+1 v_show_7
>= 3.0

c_l_cover_5_:
+1 v_show_1
+1 v_show_3
+1 v_show_4
+1 v_show_6
>= 3.0

c_l_cover_6_:
+1 v_show_2
+1 v_show_3
+1 v_show_4
+1 v_show_5
>= 3.0

c_l_cover_7_:
+1 v_show_1
+1 v_show_2
+1 v_show_4
+1 v_show_7
>= 3.0

bounds
   0 <= v_show_0 <= 1
   0 <= v_show_1 <= 1
   0 <= v_show_2 <= 1
   0 <= v_show_3 <= 1
   0 <= v_show_4 <= 1
   0 <= v_show_5 <= 1
   0 <= v_show_6 <= 1
   0 <= v_show_7 <= 1
binary
  v_show_0
  v_show_1
  v_show_2
  v_show_3
  v_show_4
  v_show_5
  v_show_6
  v_show_7
end
